package dev.quartet.faults;

import java.time.Duration;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.PostgresServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

import org.springframework.util.StringUtils;

import static dev.quartet.faults.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A primary fails over to its streaming standby.
 */
@Tag("slow")
class FailoverTests {

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final PostgresServer primary = cluster.own(PostgresServer.start());

	private final Database first = primary.newDatabase();

	private final PostgresServer standby = cluster.own(primary.startStandby());

	private final Database second = standby.copyOf(first);

	private final FaultProxy network = cluster.own(FaultProxy.start(first));

	private final FaultProxy address = cluster.own(FaultProxy.start(network.database()));

	@Scenario
	void readOnlyServerAtTheAddressIsLeftForThePrimary() {
		start(address.database());
		visitStandby();
		assertFiresOn(first);
	}

	@Scenario
	void quartzDataSourceLeavesAReadOnlyServerToo() {
		start(address.database(), SharedPool.SETTING);
		visitStandby();
		assertFiresOn(first);
	}

	@Scenario
	void newPrimaryIsFollowedWhileTheOldOneStaysUp() {
		start(address.database());

		standby.promote();
		address.redirect(second);

		assertFiresOn(second);
		long followed = System.currentTimeMillis();
		new Observer(second).awaitTimeoutOf("node");
		assertThat(new Observer(first).count("qrtz_scheduler_state WHERE last_checkin_time > ?", followed)).isZero();
	}

	@Scenario
	void newPrimaryIsFollowedWhenTheOldOneFreezes() {
		start(address.database());

		network.silence();
		new Observer(first).awaitSilence();
		standby.promote();
		address.redirect(second);

		assertFiresOn(second);
	}

	@Scenario
	void secondHostIsFollowedWhenTheFirstFreezes() {
		String hosts = second.url().replace("//", "//" + first.host() + ":" + network.database().port() + ",");
		start(new Database(hosts, first.username(), first.password()).withParameter("targetServerType", "primary")
			.withParameter("socketTimeout", "2"));

		network.silence();
		standby.promote();

		assertFiresOn(second);
	}

	private void start(Database database, String... properties) {
		String[] all = StringUtils.addStringToArray(properties, TestCluster.CRONS);
		cluster.embed("node", database.properties(), all);
		eventually().ignoreExceptions().until(() -> new Observer(second).count("qrtz_history") > 0);
	}

	/** The node loses its connections, and finds the standby until it has tried that. */
	private void visitStandby() {
		Observer observer = new Observer(second);
		address.redirect(second);
		address.cut();
		address.restore();
		new Observer(first).awaitSilence();
		assertThat(observer.sql().queryForObject("SELECT pg_is_in_recovery()", Boolean.class)).isTrue();
		address.redirect(first);
	}

	private static void assertFiresOn(Database database) {
		Observer observer = new Observer(database);
		long since = System.currentTimeMillis();
		eventually().atMost(Duration.ofSeconds(45))
			.until(() -> observer.count("qrtz_triggers WHERE prev_fire_time > ?", since) > 0);
		observer.awaitCheckIn("node", since);
	}

}
