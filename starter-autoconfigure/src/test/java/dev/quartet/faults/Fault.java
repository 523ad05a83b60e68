package dev.quartet.faults;

/**
 * Something that a chaos run did to a node, or to the database of all nodes.
 *
 * @param from just before it struck
 * @param to just after it was over
 */
record Fault(Kind kind, String node, long from, long to) {

	/** Returns whether it may have cost the node a run at some time in this period. */
	boolean hits(String victim, long start, long end) {
		return kind != Kind.LOST_COMMIT_REPLY && (kind == Kind.DATABASE_RESTART || node.equals(victim)) && from <= end
				&& start <= to;
	}

	enum Kind {

		KILL, TERMINATE, FREEZE, CUT, SILENCE, LOST_COMMIT_REPLY, DATABASE_RESTART

	}

}
