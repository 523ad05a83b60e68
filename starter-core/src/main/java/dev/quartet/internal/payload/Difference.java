package dev.quartet.internal.payload;

import dev.quartet.internal.payload.JsonTypes.Slot;
import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a copy differs from its original. It names classes but no values, which
 * may be secret.
 *
 * @param path the way from the root, such as {@code .lines[2].price}
 * @param problem what happens there, and the fix
 * @param subtypeLost whether an object turns into one of its supertypes
 */
record Difference(String path, String problem, boolean subtypeLost) {

	private static final int MAX_KEY_LENGTH = 40;

	static Difference ofClass(Object sent, Object copy, Slot slot) {
		String change = "a " + sent.getClass().getTypeName() + " would be read as a " + copy.getClass().getTypeName();
		if (slot.isUntyped()) {
			return new Difference("", change + ". Declare its type there, in place of "
					+ slot.type().getRawClass().getSimpleName() + ", or send it as a String", false);
		}
		if (JsonTypes.isJdk(sent.getClass())) {
			return new Difference("", change + ". Convert it, or declare a type that holds all of it", false);
		}
		return new Difference("", change + ". Put @JsonTypeInfo on " + slot.type().getRawClass().getTypeName()
				+ " and name its subtypes, or declare the subtype there", !slot.custom());
	}

	static Difference ofValue(@Nullable Object sent, @Nullable Object copy) {
		String change = ((sent != null) ? "a " + sent.getClass().getTypeName() : "null") + " would be read as "
				+ ((copy != null) ? "another value" : "null");
		return new Difference("",
				change + ". Look for a constructor, getter, setter or serializer that changes it, for @JsonFormat "
						+ "or @JsonProperty(access), or use a type that JSON holds in full. "
						+ "If the job does not need the field, make it transient or give it @JsonIgnore",
				false);
	}

	static Difference ofComparator(Object sent) {
		return new Difference("", "a " + sent.getClass().getTypeName() + " would lose its comparator. Send a plain "
				+ "copy, or sort it again in the constructor or setter that receives it", false);
	}

	Difference inField(String name) {
		return new Difference("." + name + path, problem, subtypeLost);
	}

	Difference inElement(@Nullable Object key) {
		String text = Text.oneLine(Text.storable(String.valueOf(key), MAX_KEY_LENGTH));
		return new Difference("[" + text + "]" + path, problem, subtypeLost);
	}

	String describe() {
		return path.isEmpty() ? problem : "at '" + path.substring(path.startsWith(".") ? 1 : 0) + "', " + problem;
	}

}
