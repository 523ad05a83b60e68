/**
 * Puts Quartz's scheduler together with Quartet's store, threads and queue.
 */
@NullMarked
package dev.quartet.internal.engine;

import org.jspecify.annotations.NullMarked;
