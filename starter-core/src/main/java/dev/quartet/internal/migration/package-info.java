/**
 * Creates and upgrades the tables, and converts those that stock Quartz created.
 */
@NullMarked
package dev.quartet.internal.migration;

import org.jspecify.annotations.NullMarked;
