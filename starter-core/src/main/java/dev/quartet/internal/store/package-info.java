/**
 * The repositories of jobs, triggers, calendars and runs, and the changes that span them.
 * <p>
 * Every transaction locks rows in this order: pause markers, calendars, jobs, triggers;
 * and within a table by group and name.
 */
@NullMarked
package dev.quartet.internal.store;

import org.jspecify.annotations.NullMarked;
