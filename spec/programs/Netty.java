// jars: netty-buffer netty-codec netty-common netty-resolver netty-transport jctools-core
// flags: --add-opens java.base/java.nio=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true
// flags: -Dio.netty.machineId=02:00:00:00:00:01
// stress: 503
package programs;

import static support.Show.show;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import java.net.InetAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** A Netty server and client exchange framed messages over loopback, in pooled direct buffers. */
public class Netty {
    static ChannelInitializer<Channel> pipeline(BiConsumer<Channel, String> receiver) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4), new LengthFieldPrepender(4),
                    new StringDecoder(), new StringEncoder(), new SimpleChannelInboundHandler<String>() {
                        @Override
                        protected void channelRead0(ChannelHandlerContext context, String message) {
                            receiver.accept(channel, message);
                        }
                    });
            }
        };
    }

    public static void main(String[] args) throws Exception {
        EventLoopGroup group = new NioEventLoopGroup(2);
        Channel server = new ServerBootstrap().group(group).channel(NioServerSocketChannel.class)
            .childHandler(pipeline((channel, message) -> channel.writeAndFlush(message.toUpperCase())))
            .bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        BlockingQueue<String> answers = new LinkedBlockingQueue<>();
        Channel client = new Bootstrap().group(group).channel(NioSocketChannel.class)
            .handler(pipeline((channel, message) -> answers.add(message))).connect(server.localAddress()).sync().channel();

        int messages = 1000;
        for (int i = 0; i < messages; i++) client.writeAndFlush(("消息 message " + i).repeat(i % 250 == 0 ? 3000 : 1));
        int checksum = 0;
        for (int i = 0; i < messages; i++) checksum = checksum * 31 + answers.take().hashCode();
        show("answers", checksum, PooledByteBufAllocator.DEFAULT.metric().usedDirectMemory() > 0);
        client.close().sync();
        server.close().sync();
        show("stopped", group.shutdownGracefully(0, 60, TimeUnit.SECONDS).sync().isSuccess());
    }
}
