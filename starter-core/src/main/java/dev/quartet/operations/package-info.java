/**
 * What health, metrics and the dashboard read about the cluster, from either store.
 */
@NullMarked
package dev.quartet.operations;

import org.jspecify.annotations.NullMarked;
