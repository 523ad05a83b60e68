/**
 * Connections, transactions, and statements that each database runs in its own form.
 */
@NullMarked
package dev.quartet.internal.jdbc;

import org.jspecify.annotations.NullMarked;
