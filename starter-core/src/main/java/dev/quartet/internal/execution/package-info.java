/**
 * Runs one attempt on a worker thread.
 */
@NullMarked
package dev.quartet.internal.execution;

import org.jspecify.annotations.NullMarked;
