/**
 * The {@link dev.quartet.Jobs} bean, and waiting for runs.
 */
@NullMarked
package dev.quartet.queue;

import org.jspecify.annotations.NullMarked;
