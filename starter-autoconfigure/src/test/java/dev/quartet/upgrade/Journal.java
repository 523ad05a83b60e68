package dev.quartet.upgrade;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the nodes of a test have enqueued and run, by their own account. */
class Journal {

	private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();

	void write(Entry entry) {
		entries.add(entry);
	}

	List<Entry> all(Kind kind) {
		return entries.stream().filter((entry) -> entry.kind() == kind).toList();
	}

	/** Returns the calls of a run's job. */
	List<Entry> calls(String runId) {
		return all(Kind.BEGAN).stream().filter((entry) -> entry.runId().equals(runId)).toList();
	}

	enum Kind {

		ENQUEUED, REFUSED, BEGAN, ENDED

	}

	/**
	 * One event.
	 *
	 * @param text the run's payload
	 * @param trace the trace that the attempt continues
	 */
	record Entry(Kind kind, String node, String job, String runId, int attempt, String text, String trace, long at) {

		static final String PREFIX = "journal\t";

		static Entry parse(String line) {
			String[] fields = line.substring(PREFIX.length()).split("\t", -1);
			return new Entry(Kind.valueOf(fields[0]), fields[1], fields[2], fields[3], Integer.parseInt(fields[4]),
					fields[5], fields[6], Long.parseLong(fields[7]));
		}

		String line() {
			return PREFIX + String.join("\t", kind.name(), node, job, runId, String.valueOf(attempt), text, trace,
					String.valueOf(at));
		}

	}

}
