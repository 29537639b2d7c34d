"""Topics and groups on the benchmark's broker, and kcat's commands for it."""

import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from confluent_kafka import (
    Consumer,
    ConsumerGroupState,
    ConsumerGroupTopicPartitions,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

# By default librdkafka stops fetching for a second whenever its queue is full.
EAGER = (
    "queued.min.messages=10000000",
    "queued.max.messages.kbytes=2000000",
    "fetch.wait.max.ms=10",
)


def new_name() -> str:
    return uuid.uuid4().hex


class Broker:
    def __init__(self, address: str) -> None:
        self.address = address
        self.admin = AdminClient({"bootstrap.servers": address, "log_level": 0})

    @contextmanager
    def topic(self, partitions: int = 1) -> Iterator[str]:
        name = new_name()
        wanted = NewTopic(name, partitions, config={"file.delete.delay.ms": "0"})
        self.admin.create_topics([wanted])[name].result()
        yield name
        self.admin.delete_topics([name])[name].result()

    def end_offset(self, topic: str) -> int:
        """Of its first partition."""
        settings = {"bootstrap.servers": self.address, "group.id": "never-joined"}
        with closing(Consumer(settings)) as consumer:
            return consumer.get_watermark_offsets(TopicPartition(topic, 0))[1]

    def committed(self, group: str) -> int:
        """The sum of the group's offsets."""
        answer = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
        return sum(max(0, part.offset) for part in answer[group].result().topic_partitions)

    def working_members(self, group: str) -> int:
        found = self.admin.describe_consumer_groups([group])[group].result()
        if found.state != ConsumerGroupState.STABLE:
            return 0
        return sum(1 for member in found.members if member.assignment.topic_partitions)

    def kcat(self, topic: str, *properties: str) -> list[str]:
        options = (word for setting in properties for word in ("-X", setting))
        return ["kcat", "-q", "-b", self.address, "-t", topic, *options]

    def produce_command(self, topic: str, file: Path) -> list[str | Path]:
        return [*self.kcat(topic, "enable.idempotence=true", "acks=all"), "-P", "-l", file]

    def consume_command(self, topic: str, file: Path, *properties: str) -> list[str | Path]:
        """Writes the whole topic to a file, and syncs that."""
        kcat = [*self.kcat(topic, *properties), "-C", "-e", "-o", "beginning"]
        return ["sh", "-c", '"$@" >"$0" && sync "$0"', file, *kcat]
