package dev.quartet.dashboard.view;

import java.util.regex.Pattern;

import org.quartz.utils.Key;

/**
 * A job or trigger, as URLs and as people name it.
 *
 * @param id safe in a path: servers refuse an encoded slash, percent sign or semicolon
 * @param name as {@code group.name} outside Quartz's default group
 */
public record Ref(String id, String name) {

	static final String PACKED = "~";

	private static final Pattern PLAIN = Pattern.compile("\\w[\\w.-]*");

	public static Ref of(Key<?> key) {
		boolean ungrouped = Key.DEFAULT_GROUP.equals(key.getGroup());
		return new Ref(
				(ungrouped && PLAIN.matcher(key.getName()).matches()) ? key.getName()
						: PACKED + Tokens.pack(key.getGroup(), key.getName()),
				ungrouped ? key.getName() : key.toString());
	}

}
