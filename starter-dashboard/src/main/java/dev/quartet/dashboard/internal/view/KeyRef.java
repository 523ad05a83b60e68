package dev.quartet.dashboard.internal.view;

import java.util.regex.Pattern;

import org.quartz.utils.Key;

/**
 * The key of a job or trigger, as an id for URLs and a name for people.
 *
 * @param id safe in a path: servers refuse an encoded slash, percent sign or semicolon
 * @param name as {@code group.name} outside Quartz's default group
 */
public record KeyRef(String id, String name) {

	static final String PACKED = "~";

	private static final Pattern PLAIN = Pattern.compile("\\w[\\w.-]*");

	public static KeyRef of(Key<?> key) {
		boolean ungrouped = Key.DEFAULT_GROUP.equals(key.getGroup());
		return new KeyRef(
				(ungrouped && PLAIN.matcher(key.getName()).matches()) ? key.getName()
						: PACKED + UrlTokens.pack(key.getGroup(), key.getName()),
				ungrouped ? key.getName() : key.toString());
	}

}
