package dev.quartet.faults;

import java.util.List;

import dev.quartet.Outcome;

import org.springframework.jdbc.core.JdbcTemplate;

/**
 * What a chaos run leaves behind.
 *
 * @param visits the jobs' calls, in the order of starting
 * @param accepted the runs whose enqueueing returned
 * @param rolledBack the runs whose transaction was rolled back
 * @param history the attempts that the database lists
 * @param faults what was done to the nodes
 * @param messages failed calls, and the lines that the nodes logged
 * @param leftovers rows that remained after the cluster had time to finish
 */
record Evidence(List<Ledger.Visit> visits, List<String> accepted, List<String> rolledBack, List<Entry> history,
		List<Fault> faults, List<String> messages, List<String> leftovers) {

	/** A row of the history. */
	record Entry(String job, String run, int attempt, Outcome outcome, boolean last) {

		static List<Entry> readAll(JdbcTemplate sql) {
			return sql.query("SELECT job_name, run_id, attempt, outcome, is_last FROM QRTZ_HISTORY",
					(row, index) -> new Entry(row.getString(1), row.getString(2), row.getInt(3),
							Outcome.valueOf(row.getString(4)), row.getBoolean(5)));
		}

	}

}
