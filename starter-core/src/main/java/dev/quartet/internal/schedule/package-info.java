/**
 * Reads cron expressions, zones and durations as people type them, and works out fire
 * times across clock changes.
 */
@NullMarked
package dev.quartet.internal.schedule;

import org.jspecify.annotations.NullMarked;
