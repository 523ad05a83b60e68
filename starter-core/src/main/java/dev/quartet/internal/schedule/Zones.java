package dev.quartet.internal.schedule;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import dev.quartet.internal.support.Text;

import org.springframework.util.StringUtils;

/**
 * Reads time zones as people type them.
 */
final class Zones {

	private static final ZoneId UTC = ZoneId.of("UTC");

	private static final Pattern OFFSET = Pattern.compile("(?:UTC?|GMT)?([+-])(\\d{1,2}?)(?::?(\\d{2}))?");

	/**
	 * YAML makes 2 of an unquoted +2, -300 of -5:00 (base 60) and -320 of -0500 (octal).
	 */
	private static final Pattern YAML_NUMBER = Pattern.compile("\\d+|-[2-9]\\d|-[1-9]\\d\\d");

	private static final Pattern ABBREVIATION = Pattern.compile("[A-Z]{1,4}T|MSK|ME[SZ]Z?");

	private static final Map<String, String> IDS = ZoneId.getAvailableZoneIds()
		.stream()
		// Newer JDKs list these, as zones without the summer time that people expect.
		.filter((id) -> !Set.of("EST", "MST", "HST").contains(id))
		.collect(Collectors.toMap(Zones::key, (id) -> id, (first, second) -> first, TreeMap::new));

	private Zones() {
	}

	static ZoneId parse(String text) {
		String key = key(text);
		if (key.isEmpty()) {
			return ZoneId.systemDefault();
		}
		if (key.equals("Z") || key.equals("UT")) {
			return UTC;
		}
		String id = IDS.get(key);
		if (id != null) {
			return ZoneId.of(id);
		}
		if (YAML_NUMBER.matcher(key).matches()) {
			throw refusal(text, "it is a bare number, which is what YAML makes of many offsets. "
					+ "Write the offset with its sign and in quotes, as in \"-05:00\"");
		}
		Matcher offset = OFFSET.matcher(key);
		if (offset.matches()) {
			return offset(text, offset);
		}
		throw refusal(text, whyUnknown(key));
	}

	/**
	 * The same zone under an id that {@link java.util.TimeZone} knows, which reads
	 * {@code +02:00} and {@code UTC+02:00} as GMT.
	 */
	static ZoneId storable(ZoneId zone) {
		if (!IDS.containsKey(key(zone.getId())) && zone.normalized() instanceof ZoneOffset offset) {
			return offset.equals(ZoneOffset.UTC) ? UTC : ZoneId.ofOffset("GMT", offset);
		}
		return zone;
	}

	private static String key(String text) {
		return text.replaceAll("(?U)[\\s_]", "").toUpperCase(Locale.ROOT);
	}

	private static ZoneId offset(String text, Matcher parts) {
		int sign = parts.group(1).equals("-") ? -1 : 1;
		int minutes = (parts.group(3) != null) ? Integer.parseInt(parts.group(3)) : 0;
		try {
			return ZoneOffset.ofHoursMinutes(sign * Integer.parseInt(parts.group(2)), sign * minutes);
		}
		catch (DateTimeException ex) {
			throw refusal(text, "no such offset exists. Use hours and minutes from -18:00 to +18:00");
		}
	}

	private static String whyUnknown(String key) {
		String fix = "Use a region such as America/New_York, an offset such as +05:30, or UTC";
		if (ABBREVIATION.matcher(key).matches()) {
			return "an abbreviation can stand for several zones, with or without summer time. " + fix;
		}
		String typed = StringUtils.truncate(key, 40);
		return IDS.entrySet()
			.stream()
			.filter((zone) -> zone.getKey().contains("/") && distanceToZone(typed, zone.getKey()) <= typed.length() / 4)
			.min(Comparator.comparingInt((zone) -> distanceToZone(typed, zone.getKey())))
			.map((zone) -> "it is unknown. Did you mean " + zone.getValue() + "?")
			.orElse("it is unknown. " + fix);
	}

	private static int distanceToZone(String typed, String zone) {
		return Math.min(Text.editDistance(typed, zone),
				Text.editDistance(typed, zone.substring(zone.lastIndexOf('/') + 1)));
	}

	private static IllegalArgumentException refusal(String text, String cause) {
		return new IllegalArgumentException("Time zone \"" + StringUtils.truncate(text) + "\" is refused: " + cause
				+ (cause.endsWith("?") ? "" : "."));
	}

}
