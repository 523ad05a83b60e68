/**
 * What an operator can do, and the record of who did it.
 */
@NullMarked
package dev.quartet.dashboard.internal.control;

import org.jspecify.annotations.NullMarked;
