/**
 * Shares a scheduler with nodes of stock Quartz, and takes over when they have left.
 */
@NullMarked
package dev.quartet.internal.coexistence;

import org.jspecify.annotations.NullMarked;
