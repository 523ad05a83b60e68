package dev.quartet.autoconfigure.observe;

import java.util.List;

import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import dev.quartet.internal.support.Text;
import dev.quartet.spi.Backlog;
import dev.quartet.spi.NodeFacts;
import dev.quartet.spi.Operations;
import org.quartz.JobPersistenceException;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Says whether this node can do its share. What restarting it would not mend, such as a
 * failing job or a backlog, is only a detail.
 */
final class QuartetHealthIndicator implements HealthIndicator {

	private final Operations operations;

	private final BackgroundLoops loops;

	QuartetHealthIndicator(Operations operations, BackgroundLoops loops) {
		this.operations = operations;
		this.loops = loops;
	}

	@Override
	public Health health() {
		Operations.Standing standing = operations.standing();
		List<String> stopped = loops.all()
			.stream()
			.filter((loop) -> !loop.isAlive())
			.map(BackgroundLoop::name)
			.toList();
		List<String> stalled = loops.stalled();
		Health.Builder health = ((stopped.isEmpty() && stalled.isEmpty()) ? Health.up() : Health.down())
			.withDetail("node", standing.node())
			.withDetail("member", standing.member())
			.withDetail("stoppedLoops", stopped)
			.withDetail("stalled", stalled);
		if (!standing.member()) {
			// Asking the database would only make the probe wait for a connection.
			return health.down().withDetail("database", "this node's check-ins are not getting through").build();
		}
		try {
			List<NodeFacts> nodes = operations.nodes();
			Backlog backlog = operations.backlog();
			health.withDetail("database", standing.clustered() ? "answering" : "none; the store is in memory")
				.withDetail("nodes", nodes.size())
				.withDetail("lateTriggers", backlog.late())
				.withDetail("errorTriggers", backlog.inError());
			List<String> stock = nodes.stream().filter(NodeFacts::stock).map(NodeFacts::id).toList();
			if (standing.heldByStockNodes() || !stock.isEmpty()) {
				// Still up, or a rolling deploy would never get to stop the stock nodes.
				health.withDetail("heldByStockNodes", stock);
			}
			return health.build();
		}
		catch (JobPersistenceException ex) {
			return health.down().withDetail("database", Text.oneLine(ex.getMessage())).build();
		}
	}

}
