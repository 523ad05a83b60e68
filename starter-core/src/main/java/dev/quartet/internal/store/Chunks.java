package dev.quartet.internal.store;

import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a long list into pieces that each fit one statement.
 */
public final class Chunks {

	private static final int SIZE = 1_000;

	private Chunks() {
	}

	public static <T> List<List<T>> of(List<T> all) {
		List<List<T>> chunks = new ArrayList<>();
		for (int from = 0; from < all.size(); from += SIZE) {
			chunks.add(all.subList(from, Math.min(from + SIZE, all.size())));
		}
		return chunks;
	}

}
