package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.List;

import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.RowReader;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.impl.matchers.StringMatcher;

/**
 * Resolves group matchers in Java, where {@code %} and {@code _} are plain characters.
 */
final class Groups {

	private Groups() {
	}

	/** Returns the matching groups. An exact name is returned without looking it up. */
	static List<String> matching(Query allGroups, GroupMatcher<?> matcher) throws SQLException {
		if (matcher.getCompareWithOperator() == StringMatcher.StringOperatorName.EQUALS) {
			return List.of(matcher.getCompareToValue());
		}
		return allGroups.listLatest(RowReader.TEXT)
			.stream()
			.filter((group) -> matches(matcher, group))
			.sorted()
			.toList();
	}

	static boolean matches(GroupMatcher<?> matcher, String group) {
		return matcher.getCompareWithOperator().evaluate(group, matcher.getCompareToValue());
	}

}
