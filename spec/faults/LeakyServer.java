import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PoolArenaMetric;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** An echo server that forgets a small pooled buffer. One chunk has room for 65,536 of them. */
public class LeakyServer {
    @ChannelHandler.Sharable
    static class Echo extends ChannelInboundHandlerAdapter {
        final boolean fixed;

        Echo(boolean fixed) {
            this.fixed = fixed;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf scratch = context.alloc().directBuffer(256);
            if (fixed) scratch.release();
            context.writeAndFlush(message);
        }
    }

    final Socket client = new Socket();

    public LeakyServer(boolean fixed) throws Exception {
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(1))
            .channel(NioServerSocketChannel.class).childHandler(new Echo(fixed));
        client.connect(server.bind(InetAddress.getLoopbackAddress(), 0).sync().channel().localAddress());
    }

    public int request(int value) throws IOException {
        client.getOutputStream().write(value);
        return client.getInputStream().read();
    }

    /** The buffers that the pool has handed out and not had back. */
    static long outstanding() {
        long count = 0;
        for (PoolArenaMetric arena : PooledByteBufAllocator.DEFAULT.metric().directArenas())
            count += arena.numActiveAllocations();
        return count;
    }
}
