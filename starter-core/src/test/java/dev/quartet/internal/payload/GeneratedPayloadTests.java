package dev.quartet.internal.payload;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Generated object graphs. Their classes have {@code equals}, which the check under test
 * does not use for them, so it serves as the reference.
 */
class GeneratedPayloadTests {

	private static final Json JSON = new Json(List.of());

	@Property(seed = "1618", tries = 300, shrinking = ShrinkingMode.OFF)
	void fullyTypedGraphArrivesEqual(@ForAll("typed") Node graph) {
		assertThat(JSON.read(JSON.writePayload(graph, Node.class), Node.class)).isEqualTo(graph);
	}

	@Property(seed = "1414", tries = 500, shrinking = ShrinkingMode.OFF)
	void graphIsRefusedExactlyIfItWouldChange(@ForAll("mixed") Node graph) {
		boolean arrives = graph.equals(JSON.read(JSON.mapper().writeValueAsString(graph), Node.class));
		Statistics.collect(arrives);
		Statistics.coverage((cases) -> {
			cases.check(true).count((count) -> count > 50);
			cases.check(false).count((count) -> count > 50);
		});
		Throwable refusal = catchThrowable(() -> JSON.writePayload(graph, Node.class));
		if (arrives) {
			assertThat(refusal).isNull();
		}
		else {
			assertThat(refusal).isInstanceOf(IllegalArgumentException.class).hasMessageContaining("would not arrive");
		}
	}

	@Property(seed = "1732", tries = 500, shrinking = ShrinkingMode.OFF)
	void recordThatIsNotReadBackArrivesEqual(@ForAll("plain") Plain plain) {
		assertThat(JSON.read(JSON.writePayload(plain, Plain.class), Plain.class)).isEqualTo(plain);
	}

	@Provide
	Arbitrary<Node> typed() {
		return graphs(leaves(), 3);
	}

	@Provide
	Arbitrary<Node> mixed() {
		Arbitrary<Object> anything = Arbitraries
			.oneOf(List.of(Arbitraries.integers(), Arbitraries.longs(), doubles(), Arbitraries.floats(),
					Arbitraries.shorts(), decimals(), texts(), instants(), Arbitraries.of(Colour.class),
					Arbitraries.integers().list().ofMaxSize(2), Arbitraries.integers().set().ofMaxSize(2)));
		Arbitrary<Animal> animals = Combinators.combine(texts(), Arbitraries.of(true, false))
			.as((name, dog) -> (dog ? new Dog() : new Animal()).named(name));
		return graphs(Arbitraries.oneOf(List.of(leaves(), anything.map(Untyped::new), animals.map(Pet::new))), 2);
	}

	@Provide
	Arbitrary<Plain> plain() {
		Arbitrary<Small> small = Combinators
			.combine(Arbitraries.bytes(), Arbitraries.shorts(), characters(), doubles().map(Double::floatValue),
					Arbitraries.of(true, false), Arbitraries.integers().injectNull(0.2))
			.as(Small::new);
		return Combinators.combine(Arbitraries.longs(), doubles(), texts().injectNull(0.1),
				Arbitraries.of(Colour.class), Arbitraries.longs().map((bits) -> new UUID(bits, ~bits)),
				Arbitraries.oneOf(instants(), Arbitraries.of(Instant.MIN, Instant.MAX)),
				Arbitraries.longs()
					.between(LocalDate.MIN.toEpochDay(), LocalDate.MAX.toEpochDay())
					.map(LocalDate::ofEpochDay),
				small.injectNull(0.1))
			.as(Plain::new);
	}

	private Arbitrary<Node> leaves() {
		Arbitrary<Times> times = Combinators
			.combine(instants(), Arbitraries.of("UTC", "Europe/Berlin", "Asia/Kathmandu"), Arbitraries.longs())
			.as((time, zone, nanos) -> new Times(time.atZone(ZoneId.of(zone)), time.atOffset(ZoneOffset.ofHours(-3)),
					Duration.ofNanos(nanos)));
		return Arbitraries.oneOf(List.of(plain().map(Flat::new), times,
				Combinators.combine(decimals(), Arbitraries.bigIntegers()).as(Numbers::new)));
	}

	private static Arbitrary<Node> graphs(Arbitrary<Node> leaves, int depth) {
		if (depth == 0) {
			return leaves;
		}
		Arbitrary<Node> child = graphs(leaves, depth - 1);
		return Arbitraries.oneOf(List.of(leaves, child.list().ofMaxSize(3).map(Listed::new),
				child.set().ofMaxSize(3).map(Unordered::new),
				Arbitraries.maps(Arbitraries.of(Colour.class), child).ofMaxSize(2).map(ByColour::new),
				Arbitraries.maps(keys(), child).ofMaxSize(2).map(ByText::new),
				child.optional().map((one) -> new Generic(new Box<>(one))),
				child.array(Node[].class).ofMaxSize(2).map(Bean::of)));
	}

	private static Arbitrary<Character> characters() {
		return Arbitraries.oneOf(Arbitraries.integers().between(0, 0xFFFF).map((code) -> (char) code.intValue()),
				Arbitraries.of('a', ' ', '"', '\\', '\0', '\uD83D', '\uDE00'));
	}

	private static Arbitrary<String> texts() {
		return characters().array(char[].class).ofMaxSize(5).map(String::new);
	}

	/** Jackson refuses half a surrogate pair in a name, though not in a value. */
	private static Arbitrary<String> keys() {
		return texts().filter(StandardCharsets.UTF_8.newEncoder()::canEncode);
	}

	private static Arbitrary<Double> doubles() {
		return Arbitraries.oneOf(Arbitraries.longs().map(Double::longBitsToDouble), Arbitraries.doubles(),
				Arbitraries.of(-0.0, Double.NaN, Double.NEGATIVE_INFINITY));
	}

	private static Arbitrary<BigDecimal> decimals() {
		return Combinators.combine(Arbitraries.longs(), Arbitraries.integers().between(-5, 25)).as(BigDecimal::valueOf);
	}

	private static Arbitrary<Instant> instants() {
		return Arbitraries.longs().map((nanos) -> Instant.EPOCH.plusNanos(nanos / 4));
	}

	enum Colour {

		RED, GREEN {
		},
		BLUE;

		@Override
		public String toString() {
			return "a colour";
		}

	}

	record Small(byte tiny, short small, char letter, float fraction, boolean flag, Integer boxed) {
	}

	record Plain(long id, double ratio, String text, Colour colour, UUID uuid, Instant at, LocalDate day, Small small) {
	}

	record Box<T>(T content) {
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
	sealed interface Node {

	}

	record Flat(Plain plain) implements Node {
	}

	record Numbers(BigDecimal decimal, BigInteger whole) implements Node {
	}

	record Times(ZonedDateTime zoned, OffsetDateTime offset, Duration length) implements Node {
	}

	record Listed(List<Node> nodes) implements Node {
	}

	record Unordered(Set<Node> nodes) implements Node {
	}

	record ByColour(Map<Colour, Node> nodes) implements Node {
	}

	record ByText(Map<String, Node> nodes) implements Node {
	}

	record Generic(Box<Optional<Node>> box) implements Node {
	}

	record Untyped(Object value) implements Node {
	}

	record Pet(Animal animal) implements Node {
	}

	static final class Bean implements Node {

		private Node[] nodes;

		static Bean of(Node[] nodes) {
			Bean bean = new Bean();
			bean.nodes = nodes;
			return bean;
		}

		@Override
		public boolean equals(Object other) {
			return other instanceof Bean bean && Arrays.equals(nodes, bean.nodes);
		}

		@Override
		public int hashCode() {
			return Arrays.hashCode(nodes);
		}

	}

	static class Animal {

		private String name;

		Animal named(String name) {
			this.name = name;
			return this;
		}

		@Override
		@SuppressWarnings("EqualsGetClass")
		public boolean equals(Object other) {
			return other != null && other.getClass() == getClass() && Objects.equals(name, ((Animal) other).name);
		}

		@Override
		public int hashCode() {
			return Objects.hashCode(name);
		}

	}

	static class Dog extends Animal {

	}

}
