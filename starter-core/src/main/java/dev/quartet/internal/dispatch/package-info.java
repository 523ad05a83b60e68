/**
 * Claims the runs that are due, and gives them to the workers.
 */
@NullMarked
package dev.quartet.internal.dispatch;

import org.jspecify.annotations.NullMarked;
