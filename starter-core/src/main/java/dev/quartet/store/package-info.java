/**
 * Quartz's {@code JobStore} SPI, in a database or in memory.
 */
@NullMarked
package dev.quartet.store;

import org.jspecify.annotations.NullMarked;
