/**
 * Jobs, triggers and calendars in Quartz's standard tables.
 * <p>
 * Every transaction locks rows in this order: pause markers, calendars, jobs, triggers;
 * and within a table by group and name.
 */
@NullMarked
package dev.quartet.rows;

import org.jspecify.annotations.NullMarked;
