package dev.quartet.internal.cluster;

/**
 * What a member learns at the start of a transaction.
 *
 * @param now the database's time
 * @param hasOtherKinds whether nodes of another kind, such as stock Quartz, share the
 * scheduler
 */
public record ClusterState(long now, boolean hasOtherKinds) {

}
