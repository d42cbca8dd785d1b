// usage: bare PORT CLIENTS SECONDS
//
// The least that a client of the null server can do: one send and one receive
// for each transaction, and a share of an epoll_wait. It computes no query,
// parses no answer, and times and records no transaction.

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>

// Each literal's own terminator is the last byte of its message.
static const char startup[] = "\0\0\0\x13\0\3\0\0user\0null\0";
static const char query[] = "Q\0\0\0\x3d" "SELECT abalance FROM pgbench_accounts WHERE aid = 54321;";
static const char ready[] = {'Z', 0, 0, 0, 5, 'I'};

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static void ask(int fd, const char *message, ssize_t size) {
  if (send(fd, message, size, 0) != size) err(1, "send");
}

// The null server writes each answer in one piece.
static void await_answer(int fd) {
  char answer[1024];
  ssize_t size = recv(fd, answer, sizeof answer, 0);
  if (size < (ssize_t)sizeof ready || memcmp(answer + size - sizeof ready, ready, sizeof ready) != 0) errx(1, "no whole answer");
}

static int open_session(int port, int poller) {
  struct sockaddr_in server = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
  if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) || connect(fd, (struct sockaddr *)&server, sizeof server))
    err(1, "connect");
  ask(fd, startup, sizeof startup);
  await_answer(fd);
  if (epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN | EPOLLET, .data.fd = fd})) err(1, "epoll_ctl");
  return fd;
}

int main(int argc, char **argv) {
  if (argc != 4 || atoi(argv[2]) < 1) errx(1, "usage: bare PORT CLIENTS SECONDS");
  int clients = atoi(argv[2]), poller = epoll_create1(0), sessions[clients];
  for (int i = 0; i < clients; i++) sessions[i] = open_session(atoi(argv[1]), poller);

  double start = now(), end = start + atof(argv[3]);
  long transactions = 0;
  for (int i = 0; i < clients; i++) ask(sessions[i], query, sizeof query);
  while (now() < end) {
    struct epoll_event events[256];
    int count = epoll_wait(poller, events, 256, 1000);
    for (int i = 0; i < count; i++, transactions++) {
      await_answer(events[i].data.fd);
      ask(events[i].data.fd, query, sizeof query);
    }
  }
  printf("number of transactions actually processed: %ld\n", transactions);
  printf("tps = %f (without initial connection time)\n", transactions / (now() - start));
}
