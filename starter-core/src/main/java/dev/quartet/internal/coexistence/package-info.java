/**
 * Shares a scheduler with nodes of stock Quartz, and adopts its tables.
 */
@NullMarked
package dev.quartet.internal.coexistence;

import org.jspecify.annotations.NullMarked;
