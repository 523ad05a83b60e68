package dev.quartet.dashboard.internal.control;

import java.lang.reflect.Type;
import java.util.Objects;
import java.util.stream.Collectors;

import dev.quartet.dashboard.internal.view.ProblemException;
import dev.quartet.spi.LocalNode;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.type.TypeFactory;
import tools.jackson.databind.type.TypeModifier;
import tools.jackson.databind.util.SimpleLookupCache;

import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;

/**
 * Turns a request's JSON into a job's payload. It is stricter than the reading of stored
 * payloads: a misspelt field is refused, and nothing in the request can name a class.
 */
final class PayloadParser {

	private final LocalNode node;

	private final JsonMapper strict;

	PayloadParser(LocalNode node) {
		this.node = node;
		this.strict = node.payloadMapper()
			.rebuild()
			.enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
					DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
			.disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
			.enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
			.typeFactory(new NoClassNames(new TypeModifier[0]))
			.build();
	}

	/** Returns the payload's JSON as {@code Jobs.enqueue} would store it. */
	String normalize(String body, Type type) {
		try {
			Object payload = strict.readValue(body, strict.constructType(type));
			Assert.notNull(payload, "it is null");
			return node.writePayload(payload, type);
		}
		catch (JacksonException | IllegalArgumentException ex) {
			String cause = (ex instanceof JacksonException jackson) ? causeOf(jackson) : ex.getMessage();
			throw ProblemException.badRequest("The payload is no " + type.getTypeName() + ": " + cause);
		}
	}

	private static String causeOf(JacksonException ex) {
		String field = ex.getPath()
			.stream()
			.map((step) -> Objects.requireNonNullElse(step.getPropertyName(), String.valueOf(step.getIndex())))
			.collect(Collectors.joining("."));
		// Jackson's advice on its own settings is of no use to a caller.
		return (field.isEmpty() ? "" : "at '" + field + "': ")
				+ String.valueOf(ex.getOriginalMessage()).replaceFirst(" \\((set `|but could if).*", "");
	}

	/** Returns JSON without its spacing and with its fields in order. */
	String canonical(String body) {
		return strict.writer()
			.with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
			.writeValueAsString(strict.reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).readTree(body));
	}

	/**
	 * Jackson resolves type ids, Class fields and Class keys through its type factory.
	 */
	private static final class NoClassNames extends TypeFactory {

		private static final long serialVersionUID = 1L;

		NoClassNames(TypeModifier[] modifiers) {
			super(new SimpleLookupCache<>(16, DEFAULT_MAX_CACHE_SIZE), modifiers, null);
		}

		@Override
		public TypeFactory withModifier(TypeModifier modifier) {
			return new NoClassNames(ObjectUtils.addObjectToArray(_modifiers, modifier, 0));
		}

		@Override
		public Class<?> findClass(String name) {
			throw new IllegalArgumentException("a request may not name a class");
		}

		@Override
		public TypeFactory snapshot() {
			return this;
		}

	}

}
