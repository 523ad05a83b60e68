/**
 * Reads the cluster for health, metrics and the dashboard.
 */
@NullMarked
package dev.quartet.internal.operations;

import org.jspecify.annotations.NullMarked;
