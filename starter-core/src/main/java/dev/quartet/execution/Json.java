package dev.quartet.execution;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.util.ClassUtils;

/**
 * Maps payloads and results. It does not follow the application's web settings, because
 * what one version stored must be readable by the next.
 */
public final class Json {

	/** The limit of a payload or result. */
	static final int MAX_BYTES = 1024 * 1024;

	private final JsonMapper mapper;

	private final Map<Type, ObjectWriter> writers = new ConcurrentHashMap<>();

	private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

	public Json(Collection<? extends JacksonModule> modules) {
		this.mapper = JsonMapper.builder()
			.findAndAddModules()
			.addModules(modules)
			// A field without a getter would otherwise be dropped without a word.
			.changeDefaultVisibility((visible) -> visible.withFieldVisibility(JsonAutoDetect.Visibility.ANY))
			.enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS, MapperFeature.PROPAGATE_TRANSIENT_MARKER)
			.enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
			.disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
			.disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
					DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
			.build();
	}

	public JsonMapper mapper() {
		return mapper;
	}

	/** Writes a payload, and makes sure that its job will be able to read it. */
	public String writePayload(Object payload, Type type) {
		String text = write(payload,
				writers.computeIfAbsent(type, (key) -> mapper.writerFor(mapper.constructType(key))), "payload");
		Object copy = read(text, type);
		boolean container = payload instanceof Collection || payload instanceof Map;
		if (!container && !ClassUtils.getUserClass(payload).isInstance(copy)) {
			throw new IllegalArgumentException("A " + payload.getClass().getName() + " would reach its job as a "
					+ type.getTypeName() + "; put @JsonTypeInfo on that type, or enqueue that type itself");
		}
		return text;
	}

	String writeResult(Object result) {
		return write(result, mapper.writer(), "result");
	}

	public @Nullable Object read(String text, Type type) {
		try {
			return readers.computeIfAbsent(type, (key) -> mapper.readerFor(mapper.constructType(key))).readValue(text);
		}
		catch (JacksonException ex) {
			throw new IllegalArgumentException(
					"The JSON can't be read as a " + type.getTypeName() + ": " + ex.getOriginalMessage(), ex);
		}
	}

	private static String write(Object value, ObjectWriter writer, String what) {
		Bounded out = new Bounded();
		try {
			writer.writeValue(out, value);
			return out.toString(StandardCharsets.UTF_8);
		}
		catch (RuntimeException ex) {
			String problem = out.overflowed ? "is over 1 MiB as JSON; store the data elsewhere and pass its id"
					: "can't be written as JSON: " + ex.getMessage();
			throw new IllegalArgumentException("The " + what + " of type " + value.getClass().getName() + " " + problem,
					ex);
		}
	}

	/** Ends the writing at the limit, however large the value is. */
	private static final class Bounded extends ByteArrayOutputStream {

		private boolean overflowed;

		@Override
		public synchronized void write(byte[] bytes, int offset, int length) {
			if (count + length > MAX_BYTES) {
				overflowed = true;
				throw new IllegalStateException("Over " + MAX_BYTES + " bytes");
			}
			super.write(bytes, offset, length);
		}

	}

}
