# A help desk on ActiveRecord: sign-ups, tickets with comments and optimistic
# locking, spare parts in stock, and a queue of notifications.
#
# usage: helpdesk.rb setup
#        helpdesk.rb run SESSIONS SECONDS PAUSE_MS
#
# The PG* variables name the database.

require "active_record"

ActiveRecord::Base.establish_connection(adapter: "postgresql", database: ENV.fetch("PGDATABASE"), pool: 64)

USERS = 100
PARTS = 20

class User < ActiveRecord::Base
  has_many :tickets
end

class Ticket < ActiveRecord::Base
  belongs_to :user, counter_cache: true
  has_many :comments
  has_many :repairs
  after_create { Job.create!(ticket_id: id, arguments: { "event" => "opened" }) }
end

class Comment < ActiveRecord::Base
  belongs_to :ticket
end

class Part < ActiveRecord::Base; end
class Repair < ActiveRecord::Base; end
class Job < ActiveRecord::Base; end
class Notification < ActiveRecord::Base; end

def setup
  ActiveRecord::Migration.verbose = false
  ActiveRecord::Schema.define do
    create_table :users do |t|
      t.string :email, null: false, index: { unique: true }
      t.string :password_digest
      t.integer :tickets_count, null: false, default: 0
      t.timestamps
    end
    create_table :tickets do |t|
      t.references :user, null: false, foreign_key: true
      t.string :status, null: false, default: "open"
      t.integer :priority, null: false, default: 0
      t.integer :lock_version, null: false, default: 0
      t.timestamps
    end
    create_table :comments do |t|
      t.references :ticket, null: false, foreign_key: true
      t.text :body
    end
    create_table :parts do |t|
      t.integer :stock, null: false
      t.check_constraint "stock >= 0"
    end
    create_table :repairs do |t|
      t.references :ticket, null: false, foreign_key: true
      t.references :part, null: false, foreign_key: true
    end
    create_table :jobs do |t|
      t.references :ticket, null: false, foreign_key: true
      t.jsonb :arguments
    end
    create_table :notifications do |t|
      t.references :ticket, null: false, foreign_key: true, index: { unique: true }
    end
  end
  USERS.times { |n| User.create!(email: "u#{n}@example.com") }
  PARTS.times { Part.create!(stock: 3) }
  10.times { |n| Ticket.create!(user_id: n + 1) }
end

# Sessions pick among the same few tickets, so some of their updates are stale.
def recent_ticket(random)
  Ticket.where(status: "open").order(id: :desc).limit(8).to_a.sample(random: random)
end

def read(random)
  User.find(random.rand(1..USERS)).tickets.includes(:comments).limit(5).to_a
end

# create_or_find_by! inserts under a savepoint, and reads the row if the address is taken.
def sign_up(random)
  User.transaction do
    user = User.create_or_find_by!(email: "u#{random.rand(5 * USERS)}@example.com")
    user.update!(password_digest: random.bytes(8).unpack1("H*"))
  end
end

def open_ticket(random)
  ticket = Ticket.new(user: User.find(random.rand(1..USERS)))
  random.rand(1..3).times { |n| ticket.comments.build(body: "It doesn't work.\nTry #{n}") }
  ticket.save!
end

def escalate(random)
  ticket = recent_ticket(random) or return
  Ticket.transaction do
    ticket.comments.create!(body: "Escalated")
    ticket.update!(priority: ticket.priority + 1)
  end
end

def repair(random)
  ticket = recent_ticket(random) or return
  part = Part.find(random.rand(1..PARTS))
  part.with_lock do
    next part.update!(stock: 5) if part.stock.zero?

    part.decrement!(:stock)
    ticket.repairs.create!(part_id: part.id)
    ticket.update!(status: "closed")
  end
end

def notify(_random)
  Job.transaction do
    job = Job.lock("FOR UPDATE SKIP LOCKED").order(:id).first or next
    Notification.create!(ticket_id: job.ticket_id)
    job.destroy!
  end
end

# One session at a time may make the report.
def report(_random)
  Ticket.transaction do
    Ticket.connection.execute("SELECT pg_advisory_xact_lock(7)")
    Ticket.group(:status).count
  end
end

ACTIONS = { read: 5, sign_up: 2, open_ticket: 4, escalate: 3, repair: 2, notify: 4, report: 1 }
          .flat_map { |action, weight| [action] * weight }

def run(sessions, seconds, pause_ms)
  deadline = Time.now + seconds
  threads = Array.new(sessions) do |seed|
    Thread.new do
      random = Random.new(seed)
      while Time.now < deadline
        begin
          send(ACTIONS.sample(random: random), random)
        rescue ActiveRecord::StaleObjectError
          next # Another session was first, and the transaction has been rolled back.
        end
        sleep(random.rand * 2 * pause_ms / 1000)
      end
    end
  end
  threads.each(&:join)
end

if ARGV.first == "setup"
  setup
else
  run(*ARGV.drop(1).map { |text| Integer(text) })
end
