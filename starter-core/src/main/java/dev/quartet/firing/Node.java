package dev.quartet.firing;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.Membership;
import dev.quartet.execution.Execution;
import dev.quartet.jdbc.Database;
import dev.quartet.rows.Tables;

/**
 * The parts of a node that its duties share.
 */
public record Node(Database database, Membership membership, Broadcaster broadcaster, Tables tables,
		Execution execution, Signals signals, FiringSettings settings) {

	public String id() {
		return membership.node().id();
	}

	public long now() {
		return membership.clock().now();
	}

}
