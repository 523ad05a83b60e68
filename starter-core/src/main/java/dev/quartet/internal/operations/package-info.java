/**
 * What health, metrics and the dashboard read of the cluster, and an operator's actions.
 */
@NullMarked
package dev.quartet.internal.operations;

import org.jspecify.annotations.NullMarked;
