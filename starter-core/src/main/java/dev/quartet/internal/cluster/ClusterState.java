package dev.quartet.internal.cluster;

/**
 * What a member learns at the start of a transaction.
 *
 * @param now the database's time
 * @param hasStockNodes whether nodes of stock Quartz share the scheduler
 * @param hasOlderNodes whether nodes of Quartet 0.1 do, which store runs as triggers
 */
public record ClusterState(long now, boolean hasStockNodes, boolean hasOlderNodes) {

	public boolean hasOtherKinds() {
		return hasStockNodes || hasOlderNodes;
	}

}
