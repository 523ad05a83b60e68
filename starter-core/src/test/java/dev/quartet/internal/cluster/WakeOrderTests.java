package dev.quartet.internal.cluster;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("fast")
class WakeOrderTests {

	private static final List<Member> MEMBERS = List.of(member("c", 4), member("front", 0), member("a", 4),
			member("b", 4));

	@Test
	void workersLookOneAfterAnotherFromTheFirst() {
		assertThat(Stream.of("b", "c", "a").map((node) -> orderOf(node).delayMillis(1))).containsExactly(0L, 5L, 20L);
	}

	@Test
	void workerLeavesThoseBeforeItTheTimeForTheirClaimsUpToALimit() {
		WakeOrder order = orderOf("b");

		order.claimsTake(() -> Duration.ofMillis(10));
		assertThat(order.delayMillis(1)).isZero();
		assertThat(order.delayMillis(0)).isEqualTo(25);

		order.claimsTake(() -> Duration.ofSeconds(10));
		assertThat(order.delayMillis(0)).isEqualTo(250);
	}

	@Test
	void senderIsFirstOnlyIfItIsAnIdleWorker() {
		WakeOrder order = orderOf("b");
		assertThat(firstWorkers(order)).containsOnly(0, 2);

		order.idleWhen(() -> true);
		assertThat(firstWorkers(order)).containsOnly(1);

		assertThat(firstWorkers(orderOf("front"))).containsOnly(0, 1, 2);
	}

	private static List<Integer> firstWorkers(WakeOrder order) {
		return Stream.generate(() -> order.first() % 3).limit(200).toList();
	}

	private static WakeOrder orderOf(String node) {
		WakeOrder order = new WakeOrder(node);
		order.update(MEMBERS);
		return order;
	}

	private static Member member(String id, int threads) {
		return new Member(id, id, 0, 1, threads, 0);
	}

}
