"""What people read. Each page has a module here, and a template in ../templates."""
