package vault

import "fmt"

// Bot is named instructions, shared by all agents. An empty Model means the agent's own.
type Bot struct{ Name, Instructions, Model string }

// AddBot refuses a name that is taken.
func (s *Store) AddBot(bot Bot) error {
	return s.change("add_bot", fields{&bot.Name, &bot.Instructions, &bot.Model}, func(tx *transaction) error {
		rows, err := tx.run("INSERT OR IGNORE INTO bots VALUES (?, ?, ?) RETURNING name",
			bot.Name, bot.Instructions, bot.Model)
		if err == nil && len(rows) == 0 {
			return fmt.Errorf("@%s exists; delete it first, or choose another name", bot.Name)
		}
		return err
	})
}

// RemoveBot deletes a bot, if there is one.
func (s *Store) RemoveBot(name string) error {
	return s.change("remove_bot", fields{&name}, func(tx *transaction) error {
		_, err := tx.run("DELETE FROM bots WHERE name = ?", name)
		return err
	})
}

// AllBots gives the bots by name.
func (s *Store) AllBots() (map[string]Bot, error) {
	rows, err := s.Query("SELECT name, instructions, model FROM bots")
	bots := map[string]Bot{}
	for _, row := range rows {
		bots[row.Str(0)] = Bot{row.Str(0), row.Str(1), row.Str(2)}
	}
	return bots, err
}
