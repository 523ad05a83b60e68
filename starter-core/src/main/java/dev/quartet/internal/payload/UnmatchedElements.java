package dev.quartet.internal.payload;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;

import org.jspecify.annotations.Nullable;

/**
 * The elements of a copied set that have not been paired with an original yet.
 */
final class UnmatchedElements {

	private final Map<Integer, List<@Nullable Object>> byHash = new LinkedHashMap<>();

	private final ToIntFunction<@Nullable Object> hash;

	@SuppressWarnings("JdkObsolete") // Elements are removed while iterating.
	UnmatchedElements(Collection<?> elements, ToIntFunction<@Nullable Object> hash) {
		this.hash = hash;
		for (Object element : elements) {
			byHash.computeIfAbsent(hash.applyAsInt(element), (key) -> new LinkedList<>()).add(element);
		}
	}

	/**
	 * Takes out the element that equals the original. The hash only says where to look
	 * first.
	 * @return what the check finds in that pair, or else how the likeliest element
	 * differs
	 */
	@Nullable Difference take(@Nullable Object original, Function<@Nullable Object, @Nullable Difference> comparison,
			BiFunction<@Nullable Object, @Nullable Object, @Nullable Difference> check) {
		int own = hash.applyAsInt(original);
		Iterator<Integer> others = byHash.keySet().iterator();
		Difference first = null;
		for (Integer key = own; key != null; key = nextExcept(others, own)) {
			List<@Nullable Object> candidates = byHash.getOrDefault(key, List.of());
			for (Iterator<@Nullable Object> each = candidates.iterator(); each.hasNext();) {
				Object candidate = each.next();
				Difference found = comparison.apply(candidate);
				if (found == null) {
					each.remove();
					if (candidates.isEmpty()) {
						byHash.remove(key);
					}
					return check.apply(original, candidate);
				}
				first = (first != null) ? first : found;
			}
		}
		return first;
	}

	private static @Nullable Integer nextExcept(Iterator<Integer> keys, int excepted) {
		while (keys.hasNext()) {
			Integer key = keys.next();
			if (key != excepted) {
				return key;
			}
		}
		return null;
	}

}
