package dev.quartet.testbed;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/** Follows one connection's transactions to find the COMMIT that a trap waits for. */
final class TransactionWatch {

	private static final Pattern COMMIT = Pattern.compile("\\s*COMMIT\\s*;?\\s*", Pattern.CASE_INSENSITIVE);

	private final Set<CommitTrap> matched = new LinkedHashSet<>();

	private final List<CommitTrap> armed;

	TransactionWatch(List<CommitTrap> armed) {
		this.armed = armed;
	}

	synchronized void onEndOfTransaction() {
		matched.clear();
	}

	/** Returns the trap that this statement springs, if any, and disarms it. */
	synchronized @Nullable CommitTrap onStatement(String sql, String parameters) {
		for (CommitTrap trap : armed) {
			if (trap.matches(sql) || trap.matches(parameters)) {
				matched.add(trap);
			}
		}
		if (COMMIT.matcher(sql).matches()) {
			for (CommitTrap trap : matched) {
				// Of several connections that race here, one wins the removal.
				if (armed.remove(trap)) {
					return trap;
				}
			}
		}
		return null;
	}

}
