/**
 * Keeps the stored jobs, triggers and calendars in step with what the live nodes' code
 * declares.
 */
@NullMarked
package dev.quartet.internal.deploy;

import org.jspecify.annotations.NullMarked;
