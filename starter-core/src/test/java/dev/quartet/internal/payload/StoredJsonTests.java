package dev.quartet.internal.payload;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.annotation.JsonDeserialize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

/** JSON is read by later versions of its class, and of Quartet. */
@Tag("fast")
class StoredJsonTests {

	private static final Json JSON = new Json(List.of());

	static Stream<Arguments> renamed() {
		return Stream.of(arguments(Charge.class, "{'id':1,'amount':5}"), arguments(Bean.class, "{'amount':5,'id':1}"),
				arguments(Tolerant.class, "{'id':1,'amount':5}"), arguments(Built.class, "{'amount':5}"),
				arguments(Batch.class, "{'charges':[{'id':1,'cents':5},{'id':1,'amount':5}]}"),
				arguments(Payment.class, "{'@type':'charge','id':1,'amount':5}"),
				arguments(Payment.class, "{'amount':5,'@type':'charge','id':1}"),
				arguments(FlatRecord.class, "{'note':'x','id':1,'amount':5}"), arguments(Lenient.class, "{'amount':5}"),
				arguments(Flat.class, "{'note':'x','id':1,'amount':5}"));
	}

	@ParameterizedTest
	@MethodSource("renamed")
	void renamedFieldFailsAndNamesTheAlias(Class<?> type, String stored) {
		assertThatIllegalArgumentException().isThrownBy(() -> read(stored, type))
			.withMessageContainingAll("amount", "cents", "@JsonAlias");
	}

	static Stream<Arguments> compatible() {
		return Stream.of(arguments("{'id':1}", new Charge(1, 0)),
				arguments("{'id':1,'cache':null}", new Hidden(1, null)),
				arguments("{'id':1,'cents':5,'fax':{'a':[1]}}", new Charge(1, 5)),
				arguments("{'amount':5,'fax':1}", new Aliased(5)), arguments("{'fax':1}", new Replaced(0)),
				arguments("{'fax':1,'id':1}", new Hidden(1, null)), arguments("{'id':1,'double':2}", new Derived(1, 0)),
				arguments("{'charges':[{'id':1}],'fax':1}", new Batch(List.of(new Charge(1, 0)))));
	}

	@ParameterizedTest
	@MethodSource("compatible")
	void addedRemovedOrAliasedFieldIsRead(String stored, Object expected) {
		assertThat(read(stored, expected.getClass())).isEqualTo(expected);
	}

	@Test
	void nullUnderJsonIncludeDoesNotMakeARemovalLookLikeARename() {
		String stored = JSON.writePayload(new WithFax(null, "123"), WithFax.class);
		assertThat(JSON.read(stored, WithoutFax.class)).isEqualTo(new WithoutFax(null));
	}

	@Test
	void fieldsThatAnAnySetterTakesAreNotUnknown() {
		assertThat(((Open) read("{'amount':5}", Open.class)).others).containsEntry("amount", 5);
	}

	@Test
	void removedFieldStillReachesAnAnySetter() {
		assertThat(((Lenient) read("{'cents':1,'fax':5}", Lenient.class)).others).containsEntry("fax", 5);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
			{'number':'secret'}              | at 'number'
			{'level':'secret'}               | @JsonAlias
			{'byName':{'secret':'secret'}}   | at 'byName[*]'
			{'checked':{'card':'secret'}}    | IllegalStateException
			{'payment':{'@type':'secret'}}   | Payment
			{'task':'secret'}                | Runnable
			{'number':secret}                | not valid JSON
			""")
	void failureToReadQuotesNoValue(String stored, String hint) {
		assertThat(stackTraceOf(() -> read(stored, Secrets.class))).contains(hint).doesNotContain("secret");
	}

	@Test
	void failureToWriteQuotesNoValue() {
		assertThat(stackTraceOf(() -> JSON.writeResult(Map.of("secret", new Unwritable("secret")))))
			.contains("at '[*].card'", "IllegalStateException", "Unwritable.card(")
			.doesNotContain("secret");
	}

	@ParameterizedTest
	@EnumSource
	void enumWhoseTextIsAnothersNameIsReadFromBothReleases(Shifted constant) {
		Shifts shifts = new Shifts(constant, Map.of(constant, 1));
		assertThat(read("{'one':'@','keys':{'@':1}}".replace("@", constant.toString()), Shifts.class))
			.isEqualTo(shifts);
		assertThat(JSON.read(JSON.writePayload(shifts, Shifts.class), Shifts.class)).isEqualTo(shifts);
	}

	@Test
	void suchAnEnumIsStillReadOnceItsTextsHaveChanged() {
		assertThat(JSON.read(JSON.writePayload(Shifted.HIGH, Shifted.class), Level.class)).isEqualTo(Level.HIGH);
	}

	@Test
	void valueThatNoLongerFitsItsFieldFails() {
		assertThatIllegalArgumentException().isThrownBy(() -> read("{'cents':12.5}", Aliased.class))
			.withMessageContaining("cents");
		assertThatIllegalArgumentException().isThrownBy(() -> read("{'cents':null}", Aliased.class))
			.withMessageContaining("cents");
	}

	@Test
	void enumIsStoredByItsName() {
		Levels levels = levels(Level.SEVERE);
		String stored = JSON.writePayload(levels, Levels.class);
		assertThat(stored.replace('"', '\''))
			.isEqualTo("{'one':'SEVERE','set':['SEVERE'],'keys':{'SEVERE':1},'enumKeys':{'SEVERE':1}}");
		assertThat(JSON.read(stored, Levels.class)).isEqualTo(levels);
		assertThat(JSON.writeResult(Level.SEVERE)).isEqualTo("\"SEVERE\"");
	}

	@Test
	void enumTextsOfTheFirstReleaseAreRead() {
		String stored = "{'one':'@','set':['@'],'keys':{'@':1},'enumKeys':{'@':1}}";
		assertThat(read(stored.replace("@", "Very high"), Levels.class)).isEqualTo(levels(Level.HIGH));
		assertThat(read(stored.replace("@", "1"), Levels.class)).isEqualTo(levels(Level.LOW));
	}

	@Test
	void enumThatDeclaresItsOwnFormKeepsIt() {
		Declared declared = new Declared(Parsed.ON, Valued.ON, Renamed.ON);
		String stored = JSON.writePayload(declared, Declared.class);
		assertThat(stored.replace('"', '\'')).isEqualTo("{'parsed':'yes','valued':1,'renamed':'on'}");
		assertThat(JSON.read(stored, Declared.class)).isEqualTo(declared);
	}

	private static Levels levels(Level level) {
		return new Levels(level, EnumSet.of(level), Map.of(level, 1), new EnumMap<>(Map.of(level, 1)));
	}

	private static String stackTraceOf(ThrowingCallable call) {
		StringWriter trace = new StringWriter();
		assertThatIllegalArgumentException().isThrownBy(call).actual().printStackTrace(new PrintWriter(trace));
		return trace.toString();
	}

	private static Object read(String stored, Class<?> type) {
		return JSON.read(stored.replace('\'', '"'), type);
	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
	@JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "charge"))
	interface Payment {

	}

	record Card(long id, long cents) implements Payment {
	}

	record Charge(long id, long cents) {
	}

	record Batch(List<Charge> charges) {
	}

	@JsonIgnoreProperties(ignoreUnknown = true)
	record Tolerant(long id, long cents) {
	}

	record Aliased(@JsonAlias("amount") long cents) {
	}

	@JsonIgnoreProperties("fax")
	record Replaced(long cents) {
	}

	record Hidden(long id, @JsonIgnore String cache) {
	}

	record Derived(long id, long cents) {

		public long getDouble() {
			return 2 * id;
		}

	}

	@JsonInclude(JsonInclude.Include.NON_NULL)
	record WithFax(String note, String fax) {
	}

	@JsonInclude(JsonInclude.Include.NON_NULL)
	record WithoutFax(String note) {
	}

	static class Bean {

		long id;

		long cents;

	}

	static class Flat {

		String note;

		@JsonUnwrapped
		Bean bean;

	}

	record FlatRecord(String note, @JsonUnwrapped Charge charge) {
	}

	static class Open {

		long cents;

		@JsonAnySetter
		@JsonAnyGetter
		Map<String, Object> others = new HashMap<>();

	}

	static class Lenient {

		long cents;

		@JsonAnySetter
		Map<String, Object> others = new HashMap<>();

	}

	enum Shifted {

		LOW, HIGH, TOP;

		@Override
		public String toString() {
			return (this == LOW) ? "HIGH" : (this == HIGH) ? "TOP" : "Highest";
		}

	}

	record Shifts(Shifted one, Map<Shifted, Integer> keys) {
	}

	record Secrets(long number, Level level, Map<String, Long> byName, Checked checked, Payment payment,
			Runnable task) {
	}

	record Checked(String card) {

		Checked {
			if (card.startsWith("secret")) {
				throw new IllegalStateException("Bad card " + card);
			}
		}

	}

	record Unwritable(String card) {

		@Override
		public String card() {
			throw new IllegalStateException("Bad card " + card);
		}

	}

	@JsonDeserialize(builder = Built.Builder.class)
	record Built(long cents) {

		static class Builder {

			private long value;

			Builder withCents(long cents) {
				value = cents;
				return this;
			}

			Built build() {
				return new Built(value);
			}

		}

	}

	enum Level {

		LOW, HIGH, SEVERE;

		@Override
		public String toString() {
			return (this == LOW) ? "1" : "Very high";
		}

	}

	record Levels(Level one, EnumSet<Level> set, Map<Level, Integer> keys, EnumMap<Level, Integer> enumKeys) {
	}

	enum Parsed {

		ON;

		@JsonCreator
		static Parsed parse(String text) {
			return text.equals("yes") ? ON : null;
		}

		@Override
		public String toString() {
			return "yes";
		}

	}

	enum Valued {

		ON;

		@JsonValue
		int code() {
			return 1;
		}

	}

	enum Renamed {

		@JsonProperty("on")
		ON

	}

	record Declared(Parsed parsed, Valued valued, Renamed renamed) {
	}

}
