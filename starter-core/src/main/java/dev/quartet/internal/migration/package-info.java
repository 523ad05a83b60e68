/**
 * Creates and upgrades the tables.
 */
@NullMarked
package dev.quartet.internal.migration;

import org.jspecify.annotations.NullMarked;
