/**
 * The {@link dev.quartet.Jobs} bean, and waiting for runs.
 */
@NullMarked
package dev.quartet.internal.enqueue;

import org.jspecify.annotations.NullMarked;
