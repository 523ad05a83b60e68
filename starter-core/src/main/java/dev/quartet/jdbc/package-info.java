/**
 * Connections, transactions, named SQL and migrations.
 */
@NullMarked
package dev.quartet.jdbc;

import org.jspecify.annotations.NullMarked;
