package dev.quartet.upgrade;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the nodes of a test have enqueued and run, by their own account. */
class Journal {

	private final Queue<Event> events = new ConcurrentLinkedQueue<>();

	void write(Event event) {
		events.add(event);
	}

	List<Event> all(Kind kind) {
		return events.stream().filter((event) -> event.kind() == kind).toList();
	}

	/** Returns the calls of a run's job. */
	List<Event> calls(String runId) {
		return all(Kind.BEGAN).stream().filter((event) -> event.runId().equals(runId)).toList();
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
	record Event(Kind kind, String node, String job, String runId, int attempt, String text, String trace, long at) {

		static final String PREFIX = "journal\t";

		static Event parse(String line) {
			String[] fields = line.substring(PREFIX.length()).split("\t", -1);
			return new Event(Kind.valueOf(fields[0]), fields[1], fields[2], fields[3], Integer.parseInt(fields[4]),
					fields[5], fields[6], Long.parseLong(fields[7]));
		}

		String line() {
			return PREFIX + String.join("\t", kind.name(), node, job, runId, String.valueOf(attempt), text, trace,
					String.valueOf(at));
		}

	}

}
