package dev.quartet.faults;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import dev.quartet.testbed.Database;

import org.springframework.jdbc.core.JdbcTemplate;

import static dev.quartet.faults.TestCluster.eventually;

/**
 * Looks at a cluster's tables from outside, over connections that no fault touches.
 */
record Observer(JdbcTemplate sql) {

	Observer(Database database) {
		this(new JdbcTemplate(database.dataSource()));
	}

	/** Returns each member's token, which is new whenever it joins. */
	Map<String, Object> memberships() {
		return sql.queryForList("SELECT instance_name, token FROM qrtz_nodes")
			.stream()
			.collect(Collectors.toMap((row) -> (String) row.get("instance_name"), (row) -> row.get("token")));
	}

	/** Waits until the node has checked in at or after this time. */
	void awaitCheckIn(String node, long time) {
		eventually().until(() -> count("qrtz_scheduler_state WHERE instance_name = ? AND last_checkin_time >= ?", node,
				time) == 1);
	}

	/** Waits until the node has been checking in for longer than an eviction takes. */
	void awaitTimeoutOf(String node) {
		awaitCheckIn(node, System.currentTimeMillis() + TestCluster.TIMEOUT.toMillis() + 500);
	}

	void awaitSilence() {
		eventually().until(this::isSilent);
	}

	/** Returns whether no node has checked in for as long as an eviction takes. */
	boolean isSilent() {
		return count("qrtz_scheduler_state WHERE last_checkin_time > ?",
				System.currentTimeMillis() - TestCluster.TIMEOUT.toMillis()) == 0;
	}

	void awaitRejoin(String node, Object formerToken) {
		eventually().until(() -> !formerToken.equals(memberships().getOrDefault(node, formerToken)));
	}

	int count(String rows, Object... arguments) {
		return sql.queryForObject("SELECT count(*) FROM " + rows, Integer.class, arguments);
	}

	/** Stops the crons, waits for all runs to end, and returns what the checker finds. */
	List<Checker.Violation> check(Ledger ledger, List<String> accepted, Fault... faults) {
		sql.update("UPDATE qrtz_triggers SET trigger_state = 'PAUSED' WHERE trigger_type = 'CRON'");
		eventually().until(() -> count(
				"(SELECT 1 FROM qrtz_fired_triggers UNION ALL SELECT 1 FROM qrtz_triggers WHERE trigger_state <> 'PAUSED') work") == 0);
		return Checker.check(new Evidence(ledger.visits(), accepted, List.of(), Evidence.Entry.readAll(sql),
				List.of(faults), List.of(), List.of()));
	}

}
