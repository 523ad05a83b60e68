package dev.quartet.testbed;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * Follows one connection's transactions to find the COMMIT that a trap waits for. The
 * driver sends a prepared statement's SQL only once, so statements are kept by name.
 */
final class TransactionWatch {

	private static final Pattern COMMIT = Pattern.compile("\\s*COMMIT\\s*;?\\s*", Pattern.CASE_INSENSITIVE);

	private static final String IDLE = "I";

	private final Map<String, String> statements = new HashMap<>();

	private final Set<CommitTrap> matched = new LinkedHashSet<>();

	private final List<CommitTrap> armed;

	TransactionWatch(List<CommitTrap> armed) {
		this.armed = armed;
	}

	/** Returns the trap that this request springs, if any, and disarms it. */
	synchronized @Nullable CommitTrap onRequest(WireMessage request) {
		if (request.type() == WireMessage.PARSE) {
			statements.put(request.string(0), request.string(1));
		}
		return switch (request.type()) {
			case WireMessage.BIND -> onStatement(statements.getOrDefault(request.string(1), ""), request.text());
			case WireMessage.QUERY -> onStatement(request.string(0), "");
			default -> null;
		};
	}

	synchronized void onReadyForQuery(WireMessage reply) {
		if (reply.text().equals(IDLE)) {
			matched.clear();
		}
	}

	private @Nullable CommitTrap onStatement(String sql, String parameters) {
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
