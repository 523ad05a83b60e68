/**
 * The scheduler's own pool, and how it connects as the application does. Not public API.
 */
@NullMarked
package dev.quartet.autoconfigure.internal.pool;

import org.jspecify.annotations.NullMarked;
