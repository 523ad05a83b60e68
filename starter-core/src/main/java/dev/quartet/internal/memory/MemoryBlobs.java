package dev.quartet.internal.memory;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.schedule.ZonedCronTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobDataMap;
import org.quartz.Trigger;
import org.quartz.impl.triggers.AbstractTrigger;
import org.quartz.spi.OperableTrigger;

import org.springframework.util.ClassUtils;

/**
 * Stores values as Quartz's RAMJobStore does, without serializing them. Job data shares
 * its values with the application, and calendars and triggers are cloned.
 * <p>
 * A blob is a byte that says whether it has references, and then its items. An item is a
 * string's length and characters, or a negative number: a null or a reference.
 */
public final class MemoryBlobs implements Blobs {

	/** The SQL condition on a blob that has references. */
	static final String HAS_REFERENCES = ">= X'01'";

	private static final int NULL = -1;

	private static final int REFERENCE = -2;

	private final References references = new References();

	private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

	private final ClassLoader classLoader;

	public MemoryBlobs(ClassLoader classLoader) {
		this.classLoader = classLoader;
	}

	@Override
	public byte @Nullable [] encodeData(JobDataMap data) {
		List<@Nullable Object> items = new ArrayList<>();
		data.getWrappedMap().forEach((key, value) -> items.addAll(Arrays.asList(key, value)));
		return items.isEmpty() ? null : write(items);
	}

	@Override
	public JobDataMap decodeData(byte @Nullable [] bytes) {
		JobDataMap data = new JobDataMap();
		List<@Nullable Object> items = (bytes != null) ? read(bytes) : List.of();
		for (int i = 0; i < items.size(); i += 2) {
			data.getWrappedMap().put((String) items.get(i), resolve(items.get(i + 1)));
		}
		return data;
	}

	@Override
	public byte[] encode(Object value) {
		return write(List.of(copyOf(value)));
	}

	@Override
	public <T> T decode(byte[] bytes, Class<T> type) {
		return type.cast(copyOf(Objects.requireNonNull(resolve(read(bytes).get(0)))));
	}

	/** No earlier deploy is stored. Triggers are compared as clones, so by class. */
	@Override
	public byte[] fingerprint(Object value) {
		return (value.getClass().getName() + ((value instanceof Trigger) ? 0 : System.identityHashCode(value)))
			.getBytes(StandardCharsets.UTF_8);
	}

	@Override
	public boolean keepsWhole(Trigger trigger) {
		return !(trigger instanceof ZonedCronTrigger)
				&& !trigger.getClass().getPackageName().equals(AbstractTrigger.class.getPackageName());
	}

	/** The application's class loader may not know the class, as with a script's. */
	@Override
	public void register(Class<?> type) {
		classes.put(type.getName(), type);
	}

	@Override
	public Class<?> load(String name) throws ClassNotFoundException {
		Class<?> type = classes.get(name);
		return (type != null) ? type : ClassUtils.forName(name, classLoader);
	}

	References references() {
		return references;
	}

	static List<Long> referencesIn(byte[] bytes) {
		return read(bytes).stream().filter(Long.class::isInstance).map(Long.class::cast).toList();
	}

	private byte[] write(List<? extends @Nullable Object> items) {
		int size = 1;
		for (Object item : items) {
			size += Integer.BYTES + ((item instanceof String text) ? text.length() * Character.BYTES
					: (item != null) ? Long.BYTES : 0);
		}
		ByteBuffer out = ByteBuffer.allocate(size).position(1);
		for (Object item : items) {
			if (item instanceof String text) {
				out.putInt(text.length()).asCharBuffer().put(text);
				out.position(out.position() + text.length() * Character.BYTES);
			}
			else if (item != null) {
				out.put(0, (byte) 1).putInt(REFERENCE).putLong(references.idOf(item));
			}
			else {
				out.putInt(NULL);
			}
		}
		return out.array();
	}

	/** Returns the items, with each reference as its id. */
	private static List<@Nullable Object> read(byte[] bytes) {
		List<@Nullable Object> items = new ArrayList<>();
		ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
		while (in.hasRemaining()) {
			int length = in.getInt();
			if (length >= 0) {
				items.add(in.asCharBuffer().limit(length).toString());
				in.position(in.position() + length * Character.BYTES);
			}
			else {
				items.add((length == REFERENCE) ? Long.valueOf(in.getLong()) : null);
			}
		}
		return items;
	}

	private @Nullable Object resolve(@Nullable Object item) {
		return (item instanceof Long id) ? references.get(id) : item;
	}

	private static Object copyOf(Object value) {
		return (value instanceof OperableTrigger trigger) ? trigger.clone() : ((Calendar) value).clone();
	}

}
