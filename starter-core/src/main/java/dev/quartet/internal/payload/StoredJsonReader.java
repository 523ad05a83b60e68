package dev.quartet.internal.payload;

import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.DeserializationProblemHandler;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.util.ClassUtil;

/**
 * Reads JSON that another version of its class may have written. Only JSON with an
 * unknown field is read a second time, through the slower {@link RenameCheck}.
 */
final class StoredJsonReader {

	private final JsonTypes types;

	private final JsonMapper quick;

	private final JsonMapper checking;

	private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

	StoredJsonReader(JsonMapper mapper, JsonTypes types) {
		this.types = types;
		this.quick = mapper.rebuild()
			.addModule(new SimpleModule("quartet-unknown-fields").setDeserializerModifier(new NothingIgnored()))
			.addModule(RenameCheck.module(types, false))
			.enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
					DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
			.build();
		this.checking = mapper.rebuild().addModule(RenameCheck.module(types, true)).build();
	}

	@Nullable Object read(String text, Type type) {
		Mismatches mismatches = new Mismatches();
		try {
			Object value = readers.computeIfAbsent(type, (key) -> quick.readerFor(quick.constructType(key)))
				.withHandler(mismatches)
				.readValue(text);
			if (!mismatches.unknownField) {
				return value;
			}
		}
		catch (UnrecognizedPropertyException unknownField) {
			// Beside @JsonUnwrapped, Jackson does not ask the handler.
		}
		return checking.readValue(text, checking.constructType(type));
	}

	private final class Mismatches extends DeserializationProblemHandler {

		private boolean unknownField;

		@Override
		public boolean handleUnknownProperty(DeserializationContext context, JsonParser parser,
				ValueDeserializer<?> deserializer, Object beanOrClass, String name) {
			Class<?> type = (beanOrClass instanceof Class<?> given) ? given : beanOrClass.getClass();
			unknownField = unknownField || !types.writtenNames(type).contains(name);
			parser.skipChildren();
			return true;
		}

		/**
		 * Jackson reports a stored null and an added field alike. Only the first fails.
		 */
		@Override
		public Object handleNullForPrimitives(DeserializationContext context, Class<?> type, JsonParser parser,
				ValueDeserializer<?> deserializer, String message) {
			if (parser.hasToken(JsonToken.VALUE_NULL)) {
				throw new JsonFailure("null does not fit a " + type);
			}
			return ClassUtil.defaultValue(type);
		}

	}

	/** {@code ignoreUnknown = true} is meant for the web, and would hide a rename. */
	private static final class NothingIgnored extends ValueDeserializerModifier {

		private static final long serialVersionUID = 1L;

		@Override
		public BeanDeserializerBuilder updateBuilder(DeserializationConfig config, BeanDescription.Supplier bean,
				BeanDeserializerBuilder builder) {
			builder.setIgnoreUnknownProperties(false);
			return builder;
		}

	}

}
