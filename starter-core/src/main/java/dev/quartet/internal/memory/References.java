package dev.quartet.internal.memory;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The application's objects that rows refer to by id.
 */
final class References {

	/**
	 * The first search may come before the commit of the row, and a transaction may still
	 * use a row that the second no longer finds.
	 */
	private static final int MISSES_TO_RELEASE = 3;

	private final IdentityHashMap<Object, Reference> byObject = new IdentityHashMap<>();

	private final Map<Long, Object> byId = new HashMap<>();

	private long lastId;

	synchronized long idOf(Object object) {
		Reference reference = byObject.computeIfAbsent(object, (key) -> new Reference(++lastId));
		reference.misses = 0;
		byId.put(reference.id, object);
		return reference.id;
	}

	synchronized Object get(long id) {
		return Objects.requireNonNull(byId.get(id), "A row refers to an object that has been released");
	}

	synchronized boolean isEmpty() {
		return byId.isEmpty();
	}

	/**
	 * Takes the result of a search of all committed rows. The transactions that are open
	 * after this call must end before the next search begins.
	 */
	synchronized void releaseUnused(Set<Long> found) {
		byObject.values().removeIf((reference) -> {
			reference.misses = found.contains(reference.id) ? 0 : reference.misses + 1;
			return reference.misses == MISSES_TO_RELEASE && byId.remove(reference.id) != null;
		});
	}

	private static final class Reference {

		final long id;

		int misses;

		Reference(long id) {
			this.id = id;
		}

	}

}
