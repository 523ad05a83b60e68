package dev.quartet.autoconfigure.observe;

import java.util.List;
import java.util.function.Predicate;

import dev.quartet.spi.Backlog;
import dev.quartet.spi.Formats;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.NodeSummary;
import org.quartz.JobPersistenceException;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Says whether this node is able to run jobs. A problem that a restart would not fix,
 * such as a failing job or a backlog, is reported only as a detail.
 */
final class QuartetHealthIndicator implements HealthIndicator {

	private final LocalNode node;

	QuartetHealthIndicator(LocalNode node) {
		this.node = node;
	}

	@Override
	public Health health() {
		LocalNode.Status status = node.status();
		Health.Builder health = ((status.stoppedLoops().isEmpty() && status.stalled().isEmpty()) ? Health.up()
				: Health.down())
			.withDetail("node", node.id())
			.withDetail("member", status.member())
			.withDetail("stoppedLoops", status.stoppedLoops())
			.withDetail("stalled", status.stalled());
		if (!status.member()) {
			// Asking the database would only make the probe wait for a connection.
			return health.down().withDetail("database", "this node's check-ins are not getting through").build();
		}
		try {
			List<NodeSummary> nodes = node.cluster().nodes();
			Backlog backlog = node.cluster().backlog();
			health.withDetail("database", status.clustered() ? "answering" : "none; the store is in memory")
				.withDetail("nodes", nodes.size())
				.withDetail("lateTriggers", backlog.late())
				.withDetail("errorTriggers", backlog.inError());
			// Still up, or a rolling deploy would never get to stop those nodes.
			listNodes(health, "heldByStockNodes", nodes, NodeSummary::stock);
			listNodes(health, "heldByOlderNodes", nodes, NodeSummary::older);
			return health.build();
		}
		catch (JobPersistenceException ex) {
			return health.down().withDetail("database", Formats.oneLine(ex.getMessage())).build();
		}
	}

	private static void listNodes(Health.Builder health, String detail, List<NodeSummary> nodes,
			Predicate<NodeSummary> which) {
		List<String> ids = nodes.stream().filter(which).map(NodeSummary::id).toList();
		if (!ids.isEmpty()) {
			health.withDetail(detail, ids);
		}
	}

}
