package dev.quartet.testbed;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** One message of PostgreSQL's frontend/backend protocol. */
final class WireMessage {

	static final char PARSE = 'P';

	static final char BIND = 'B';

	static final char QUERY = 'Q';

	static final char READY_FOR_QUERY = 'Z';

	/** The messages that open a connection have no type byte. */
	private static final char UNTYPED = 0;

	private static final int SSL_REQUEST = 80877103;

	private static final int GSS_REQUEST = 80877104;

	private final char type;

	private final byte[] body;

	private WireMessage(char type, DataInputStream in) throws IOException {
		int length = in.readInt() - Integer.BYTES;
		this.type = type;
		this.body = in.readNBytes(Math.max(0, length));
		if (body.length != length) {
			throw new EOFException("Incomplete message");
		}
	}

	static WireMessage read(DataInputStream in) throws IOException {
		return new WireMessage((char) in.readUnsignedByte(), in);
	}

	static WireMessage readOpening(DataInputStream in) throws IOException {
		return new WireMessage(UNTYPED, in);
	}

	void writeTo(DataOutputStream out) throws IOException {
		if (type != UNTYPED) {
			out.writeByte(type);
		}
		out.writeInt(body.length + Integer.BYTES);
		out.write(body);
	}

	char type() {
		return type;
	}

	boolean asksForEncryption() {
		int code = (body.length == Integer.BYTES) ? ByteBuffer.wrap(body).getInt() : 0;
		return code == SSL_REQUEST || code == GSS_REQUEST;
	}

	String text() {
		return new String(body, StandardCharsets.UTF_8);
	}

	/** Returns one of the zero-terminated strings at the start of the body. */
	String string(int index) {
		return text().split("\0", index + 2)[index];
	}

}
