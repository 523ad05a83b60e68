package dev.quartet.testbed;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's frontend/backend protocol. The driver sends a prepared statement's SQL
 * only once, so statements are kept by name.
 */
final class PostgresProtocol implements Protocol {

	private static final char PARSE = 'P';

	private static final char BIND = 'B';

	private static final char QUERY = 'Q';

	private static final char READY_FOR_QUERY = 'Z';

	/** The messages that open a connection have no type byte. */
	private static final char UNTYPED = 0;

	private static final String IDLE = "I";

	private static final int SSL_REQUEST = 80877103;

	private static final int GSS_REQUEST = 80877104;

	private final Map<String, String> statements = new HashMap<>();

	private final TransactionWatch watch;

	private boolean opened;

	PostgresProtocol(TransactionWatch watch) {
		this.watch = watch;
	}

	@Override
	public WireMessage readRequest(DataInputStream in) throws IOException {
		WireMessage request = read(in, opened);
		opened = !asksForEncryption(request);
		return request;
	}

	@Override
	public WireMessage readReply(DataInputStream in) throws IOException {
		return read(in, true);
	}

	@Override
	public byte @Nullable [] refusalOf(WireMessage request) {
		return asksForEncryption(request) ? new byte[] { 'N' } : null;
	}

	@Override
	public @Nullable CommitTrap onRequest(WireMessage request) {
		if (typeOf(request) == PARSE) {
			statements.put(string(request, 0), string(request, 1));
		}
		return switch (typeOf(request)) {
			case BIND -> watch.onStatement(statements.getOrDefault(string(request, 1), ""), request.text());
			case QUERY -> watch.onStatement(string(request, 0), "");
			default -> null;
		};
	}

	@Override
	public boolean onReply(WireMessage reply) {
		boolean ready = typeOf(reply) == READY_FOR_QUERY;
		if (ready && reply.text().equals(IDLE)) {
			watch.onEndOfTransaction();
		}
		return ready;
	}

	private static WireMessage read(DataInputStream in, boolean typed) throws IOException {
		int typeBytes = typed ? 1 : 0;
		byte[] header = WireMessage.readBytes(in, typeBytes + Integer.BYTES);
		int length = ByteBuffer.wrap(header).getInt(typeBytes);
		return new WireMessage(header, WireMessage.readBytes(in, length - Integer.BYTES));
	}

	private static char typeOf(WireMessage message) {
		return (message.header().length > Integer.BYTES) ? (char) message.header()[0] : UNTYPED;
	}

	private static boolean asksForEncryption(WireMessage request) {
		if (typeOf(request) != UNTYPED || request.body().length != Integer.BYTES) {
			return false;
		}
		int code = ByteBuffer.wrap(request.body()).getInt();
		return code == SSL_REQUEST || code == GSS_REQUEST;
	}

	/** Returns one of the zero-terminated strings at the start of the body. */
	private static String string(WireMessage message, int index) {
		return message.text().split("\0", index + 2)[index];
	}

}
